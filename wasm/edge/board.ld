/* A board with 256 KB of flash and 192 KB of RAM, whose drivers are in ROM. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  RAM   : ORIGIN = 0x20000000, LENGTH = 192K
}

board_secret_key = 0x00100001;
board_public_key = 0x00100011;
board_random     = 0x00100021;
board_capture    = 0x00100031;
board_send       = 0x00100041;

ENTRY(reset)

SECTIONS {
  /* With the floating-point routines gone, any use of a float fails to link. */
  /DISCARD/ : { *(.text.*compiler_builtins*float* .text.__aeabi_[fd]* .ARM.exidx*) }

  .vectors : { LONG(ORIGIN(RAM) + LENGTH(RAM)) LONG(reset | 1) } > FLASH
  .text : { *(.text .text.* .rodata .rodata.*) } > FLASH
  .data : { *(.data .data.* .bss .bss.*) } > RAM
}

ASSERT(SIZEOF(.data) == 0, "nothing initialises static variables")
