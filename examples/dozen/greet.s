; Prints packed text, and two numbers in octal.
; expect output: HI 12!
; expect output: 7773
; expect output: 7177
; expect instructions = 74, A = 0xE7F, L = 1, PC = 0x158
; expect core[2] = 0x15B

        jmp @entry
entry:  .cell main
ptr:    .cell msg
mask:   .cell 0o77
        .org 0x140
main:   ld @ptr
        swap
        call emit
        ld @ptr
        call emit
        isz ptr
        jmp main
emit:   .cell 0
        and mask
        skz
        jmp .put
        jmp done
.put:   putc
        jmp @emit
done:   ldi 5
        inc not
        putn
        st msg
        ldi -2
        add msg
        swap skl
        hlt
        putn
        hlt
msg:    .text "HI 12!\n"
