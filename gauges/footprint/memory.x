/* One flat image that begins with its entry point. All of its RAM is stack. */
ENTRY(main)
SECTIONS {
    . = 0x10000000;
    .text : { *(.text.main) *(.text .text.*) *(.rodata .rodata.*) }
    .data : { *(.data .data.* .bss .bss.*) }
    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
ASSERT(SIZEOF(.data) == 0, "a static would not be counted")
