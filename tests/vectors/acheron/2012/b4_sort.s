; Insertion sort of 200 pseudo-random words: first, last, checksum.
RESULT = $0400
LIST = $4000
STOP = LIST+400

        ; r0 outer pointer, r1 inner pointer, r2 key, r3 scratch, r4:r5 generator, r6 multiplier
start:  grow 7
        set r6, 25173
        set r4, 1
        set r0, LIST
make:   mul r4, r6
        addi r4, 13849
        stm r4, r0
        addi r0, 2
        cmpi r0, STOP
        bnc make
        set r0, LIST+2
outer:  ldm r2, r0
        copy r1, r0
inner:  subi r1, 2
        ldm r3, r1
        cmpr r2, r3
        bc place
        stmi r3, r1, 2
        sel r1
        case LIST, front
        ba inner
front:  subi r1, 2
place:  stmi r2, r1, 2
        addi r0, 2
        cmpi r0, STOP
        bnc outer
        ldma r0, LIST
        stma r0, RESULT
        ldma r0, STOP-2
        stma r0, RESULT+2
        clr r2
        set r0, LIST
check:  ldm r3, r0
        roll r2, 1
        add r2, r3
        addi r0, 2
        cmpi r0, STOP
        bnc check
        stma r2, RESULT+4
        native
        rts
