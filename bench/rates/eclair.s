        ldi     a, 0x8000       // the code's page is in ROM
        ldi     d, 0x0000
        wrpte
        ldi     a, 0xC400       // the data's and the stack's is in RAM
        ldi     d, 0x8000
        wrpte
        ldi     flags, 4        // paging on
        ldi     dp, 0x8000
        ldi     sp, 0x8100
        ldi     d, ROUNDS
round:  ldi     c, 0
        st      c, 0
        st      c, 2
        ldi     c, 50000
turn:   call    step
        ldi     a, 1
        sub     c, a
        jmpnz   turn
        sub     d, a
        jmpnz   round
        ld      b, 2
        halt

step:   push    c
        ld      a, 0
        ld      b, 2
        ldi     c, 0x779
        add     a, c
        st      a, 0
        xor     b, a
        shl     a, 3
        add     b, a
        ldi     c, 0x1F8
        and     c, a
        jmpnz   keep
        add     b, b
keep:   st      b, 2
        pop     c
        ret
