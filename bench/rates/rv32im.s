        .globl  _start
_start: la      sp, stack
        la      s2, state
        li      s0, ROUNDS
round:  sw      zero, 0(s2)
        sw      zero, 4(s2)
        li      s1, 50000
turn:   jal     step
        addi    s1, s1, -1
        bnez    s1, turn
        addi    s0, s0, -1
        bnez    s0, round
        lhu     a1, 4(s2)
        li      a0, 0
        li      a7, 93
        ecall

step:   addi    sp, sp, -4
        sw      s1, 0(sp)
        lw      t0, 0(s2)
        lw      t1, 4(s2)
        li      s1, 0x779
        add     t0, t0, s1
        sw      t0, 0(s2)
        xor     t1, t1, t0
        slli    t0, t0, 3
        add     t1, t1, t0
        li      s1, 0x1F8
        and     s1, s1, t0
        bnez    s1, keep
        add     t1, t1, t1
keep:   sw      t1, 4(s2)
        lw      s1, 0(sp)
        addi    sp, sp, 4
        ret

        .bss
state:  .space  64
stack:
