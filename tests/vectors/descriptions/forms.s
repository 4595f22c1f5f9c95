        also written
        orders 0x11223344
        cut 0xAC, 16
        signs -2, 255, 0x3FF
        {r5}
here:   mapped here, here + 6, 7
        numbers 8, 0xFFFF, 4
        names.x r2, high, hs
        sets r0, r2-r3
        do not clr
        shown 20, -20, [x-4], v3
        kind 1
        kind later
        kind here
        lda #4, twice
        sta 0x80
        plus <0x80
        out
        max (0x81)
        add a
        out
        mov r1, r2
        nothing
        load 0
        load 5
        also 5
        out
        usual.x
        loop
        halt
later = 2
