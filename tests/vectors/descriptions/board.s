        .org 0
        back
        .org 4
        halt
main:   lda #data_start
        inc
        out             ; 0x10 + 1 + 3
        time
        sta 0x180       ; feeds the dog, at cycle 10
        wait
        wait
        time
        halve
        sta 0x7F
        lda 0x7F
        sta 0x182
        lda 0x182
        sta 0x191
        bank 2
        lda far
        sta 0x198
        lda 0x1FF
        out
        lda #all_size + data_end + one
        out
        lda #data_load
        out
        halt
        .section .table
        .byte 1
        .section .data
        .byte 2, 3
        .section .bss
        .res 5
        .section .text
        .bank 2
        .org 0x90
far:    .byte 0b0110
