; A recursive factorial, a repeated shift, and near and far jumps.
; expect output: 720
; expect output: 3392
; expect output: -16684
; expect instructions = 69, DSP = 0, RSP = 0, PC = 0x201

        .space data
        .org 0x10
nums:   .word 6, -300
        .space code
start:  lit nums
        @
        call fact
        call print
        lit nums+3
        c@
        rep 4 2*
        call print
        lit nums+2
        @
        lit 0x4000
        -
        jmp far
fact:   dup
        jz .base
        dup
        lit -1
        +
        call fact
        * ret
.base:  drop
        lit 1
        ret
print:  lit 0xFF00
        ! ret
        .org 0x200
stop:   halt
far:    call print
        jmp stop
