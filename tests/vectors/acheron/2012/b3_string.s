; strlen and byte-wise memcpy, six rounds on a 1500-byte string.
RESULT = $0400
TEXT = $4000
COPY = $5003

        ; r0, r1, r2 arguments, r3 round, r4 total length, r5 scratch
start:  grow 6
        set r0, TEXT
        set r2, 1499
make:   copy r5, r2
        andi r5, $3f
        addi r5, 32
        stmb r5, r0
        incr r0
        decloop r2, 1, make
        sel r0
        clrmbp
        clr r4
        set r3, 5
round:  set r0, TEXT
        add r0, r3
        copy r1, r0
        call strlen
        copy r2, r0
        incr r2
        add r4, r0
        set r0, COPY
        call memcpy
        decloop r3, 1, round
        stma r4, RESULT
        set r0, COPY
        call strlen
        stma r0, RESULT+2
        ldma r0, COPY
        stma r0, RESULT+4
        ldma r0, COPY+1498
        stma r0, RESULT+6
        native
        rts

        ; r0 = string on entry, its length on return
strlen: grow 2
        copy r0, r2
more:   ldmb r1, r2
        bz found
        incr r2
        ba more
found:  sub r2, r0
        rets 2

        ; copies r2 bytes (at least 1) from r1 to r0
memcpy: grow 1
        decr r3
move:   ldmb r0, r2
        stmb r0, r1
        incr r1
        incr r2
        decloop r3, 1, move
        rets 1
