// Clocks the Verilated design, and moves beats over its valid/ready channels. What the beats mean
// is for rtl/driver/ to know. Whatever is not a number crosses in one window of memory.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "Vdesign.h"
#include "Vdesign__Syms.h"

namespace {

// Mirrored in rtl/driver/bus.ts.
struct Beat {
  uint64_t data;
  // `wstrb`, a response, or `tkeep` with `tlast` above it.
  uint32_t side;
  uint32_t cycle;
};
constexpr uint32_t WINDOW_BEATS = 1 << 16;
Beat window[WINDOW_BEATS];

struct Channel {
  CData &valid, &ready;
  // An input has the first, and an output the second.
  std::function<void(const Beat&)> drive;
  std::function<Beat()> sample;
  std::deque<Beat> waiting{}, passed{};
  // In any cycle a stall of up to `longest` starts with a chance of `chance` in 65,536.
  uint32_t chance = 0, longest = 1, stalled = 0;
  // Whether the last cycle left `held` offered and not taken.
  bool blocked = false;
  Beat held{};
};

#define DESIGN_INPUT(name, assignments) \
  Channel { top.name##valid, top.name##ready, [&](const Beat& beat) { assignments; }, nullptr }
#define DESIGN_OUTPUT(name, data, side) \
  Channel { top.name##valid, top.name##ready, nullptr, [&] { return Beat{data, uint32_t(side), 0}; } }
#define STREAM_IN(name) DESIGN_INPUT(name##_t, top.name##_tdata = beat.data)
#define STREAM_OUT(name) \
  DESIGN_OUTPUT(name##_t, top.name##_tdata, top.name##_tkeep | top.name##_tlast << 8)

// In the order of CHANNELS in rtl/driver/bus.ts.
std::vector<Channel> channelsOf(Vdesign& top) {
  return {
      DESIGN_INPUT(s_axil_aw, top.s_axil_awaddr = beat.data & 0xfff),
      DESIGN_INPUT(s_axil_w, top.s_axil_wdata = beat.data; top.s_axil_wstrb = beat.side & 0xf),
      DESIGN_OUTPUT(s_axil_b, 0, top.s_axil_bresp),
      DESIGN_INPUT(s_axil_ar, top.s_axil_araddr = beat.data & 0xfff),
      DESIGN_OUTPUT(s_axil_r, top.s_axil_rdata, top.s_axil_rresp),
      STREAM_IN(s_axis_key),
      STREAM_IN(s_axis_plain),
      STREAM_OUT(m_axis_cipher),
      STREAM_IN(s_axis_c1),
      STREAM_IN(s_axis_c0),
      STREAM_OUT(m_axis_plain),
  };
}

// Registers and RAM start with random contents, so that a missing reset shows.
std::unique_ptr<VerilatedContext> contextOf(uint32_t seed) {
  auto context = std::make_unique<VerilatedContext>();
  context->threads(1);
  context->randReset(2);
  context->randSeed(int(seed >> 2) + 1);
  return context;
}

struct Simulation;
Simulation* running;

struct Simulation {
  std::unique_ptr<VerilatedContext> context;
  Vdesign top{context.get()};
  std::vector<Channel> channels = channelsOf(top);
  std::mt19937_64 random;
  uint32_t cycle = 0;
  std::string failure;

  explicit Simulation(uint32_t seed) : context(contextOf(seed)), random(seed) {}

  void fail(const std::string& reason) {
    if (failure.empty()) failure = reason;
  }

  void present(Channel& channel) {
    if (channel.stalled > 0) channel.stalled--;
    else if (channel.chance > 0 && random() % 65536 < channel.chance)
      channel.stalled = 1 + random() % channel.longest;
    if (channel.sample) {
      channel.ready = channel.stalled == 0;
    } else if (!channel.blocked) {
      channel.valid = channel.stalled == 0 && !channel.waiting.empty();
      if (channel.valid) channel.drive(channel.waiting.front());
      else if (channel.chance > 0) channel.drive({random(), uint32_t(random()), 0});
    }
  }

  void observe(Channel& channel) {
    if (!channel.valid && !channel.blocked) return;
    Beat beat = channel.sample ? channel.sample() : Beat{};
    const Beat& held = channel.held;
    if (channel.blocked && !(channel.valid && beat.data == held.data && beat.side == held.side))
      fail("an output changed before it was taken");
    channel.blocked = channel.valid && !channel.ready;
    channel.held = beat;
    if (!channel.valid || !channel.ready) return;
    beat.cycle = cycle;
    channel.passed.push_back(beat);
    if (channel.drive) channel.waiting.pop_front();
  }

  void tick(bool reset) {
    running = this;
    Verilated::threadContextp(context.get());
    // Until its first reset the design holds nothing but noise.
    context->assertOn(cycle > 0);
    top.aclk = 0;
    top.aresetn = !reset;
    for (Channel& channel : channels) present(channel);
    top.eval();
    if (!reset)
      for (Channel& channel : channels) observe(channel);
    top.aclk = 1;
    top.eval();
    context->timeInc(1);
    cycle++;
  }
};

uint32_t show(const void* bytes, size_t length) {
  length = std::min(length, sizeof window);
  std::memcpy(window, bytes, length);
  return length;
}

}  // namespace

// Verilator's own would end the process.
void vl_stop(const char* file, int line, const char*) {
  running->fail("the assertion at " + std::string(file) + ":" + std::to_string(line) + " failed");
}

#define EXPORT extern "C" __attribute__((used, visibility("default")))

EXPORT Beat* sim_window() { return window; }

EXPORT Simulation* sim_open(uint32_t seed) { return new Simulation(seed); }

EXPORT void sim_close(Simulation* sim) {
  Verilated::threadContextp(sim->context.get());
  delete sim;
}

// Drops every beat under way, as a master in reset does, and holds the reset for one cycle.
EXPORT void sim_reset(Simulation* sim) {
  for (Channel& channel : sim->channels) {
    channel.waiting.clear();
    channel.passed.clear();
    channel.blocked = false;
  }
  sim->tick(true);
}

EXPORT void sim_stall(Simulation* sim, uint32_t index, uint32_t chance, uint32_t longest) {
  Channel& channel = sim->channels[index];
  channel.chance = chance;
  channel.longest = longest;
  channel.stalled = 0;
}

// Queues the window's first beats on an input, and gives how many now wait there.
EXPORT uint32_t sim_offer(Simulation* sim, uint32_t index, uint32_t count) {
  std::deque<Beat>& waiting = sim->channels[index].waiting;
  waiting.insert(waiting.end(), window, window + count);
  return waiting.size();
}

// Gives up on a channel's transfer, even on a beat that has been offered.
EXPORT void sim_abandon(Simulation* sim, uint32_t index) {
  sim->channels[index].waiting.clear();
  sim->channels[index].blocked = false;
}

// Moves the beats that have passed a channel into the window, and gives their number.
EXPORT uint32_t sim_collect(Simulation* sim, uint32_t index) {
  std::deque<Beat>& passed = sim->channels[index].passed;
  const auto end = passed.begin() + std::min<size_t>(passed.size(), WINDOW_BEATS);
  const uint32_t count = std::copy(passed.begin(), end, window) - window;
  passed.erase(passed.begin(), end);
  return count;
}

// Runs until a channel has `count` beats to collect, for at most `cycles`. Gives the cycle.
EXPORT uint32_t sim_run(Simulation* sim, uint32_t cycles, uint32_t index, uint32_t count) {
  const std::deque<Beat>& passed = sim->channels[index].passed;
  while (cycles-- > 0 && passed.size() < count && sim->failure.empty()) sim->tick(false);
  return sim->cycle;
}

// Puts the first broken rule, if any, into the window, and gives its length.
EXPORT uint32_t sim_failure(Simulation* sim) {
  return show(sim->failure.data(), sim->failure.size());
}

#if VM_COVERAGE
// Writes the coverage so far to the file that the window names.
EXPORT void sim_cover(Simulation* sim) {
  sim->context->coveragep()->write(reinterpret_cast<const char*>(window));
}
#endif

#ifndef __EMSCRIPTEN__
// Puts one of the model's variables into the window, and gives its size.
EXPORT uint32_t sim_variable(Simulation* sim, uint32_t index) {
  const Vdesign__Syms& model = *sim->top.rootp->vlSymsp;
#define VARIABLE(name) {offsetof(Vdesign__Syms, name), sizeof model.name},
  static constexpr size_t PLACES[][2] = {
#include "variables.inc"
  };
  return show(reinterpret_cast<const char*>(&model) + PLACES[index][0], PLACES[index][1]);
}
#else
// Verilator's runtime refers to these even with one thread.
extern "C" {
int pthread_getaffinity_np(pthread_t, size_t, cpu_set_t*) { return ENOSYS; }
int pthread_setaffinity_np(pthread_t, size_t, const cpu_set_t*) { return ENOSYS; }
int sched_getcpu() { return 0; }
}
#endif
