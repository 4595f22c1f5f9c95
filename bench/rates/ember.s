        .globl  _start
_start: ldi     r10, $100000
        ldi     r8, ROUNDS
round:  st      (r10), r0
        st      (r10+4), r0
        ldi     r9, 50000
turn:   brl     step
        sub     r9, r9, 1
        bra.ne  turn
        sub     r8, r8, 1
        bra.ne  round
        ld.h    r2, (r10+4)
        ldi     r1, 0
        halt

step:   push    r9
        ld      r2, (r10)
        ld      r3, (r10+4)
        ldi     r9, $779
        add     r2, r2, r9
        st      (r10), r2
        xor     r3, r3, r2
        lsl     r2, r2, 3
        add     r3, r3, r2
        ldi     r9, $1F8
        and     r9, r9, r2
        bra.ne  keep
        add     r3, r3, r3
keep:   st      (r10+4), r3
        pop     r9
        rtl
