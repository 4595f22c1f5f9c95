        LOAD    R4, #ROUNDS
        LOAD    R5, #0x200
round:  LOAD    R1, #0
        STORFR  R1, R5, #0
        STORFR  R1, R5, #1
        LOAD    R1, #50000
turn:   CALL    step
        DEC     R1
        JNE     turn
        DEC     R4
        JNE     round
        LOADFR  R2, R5, #1
        HALT

step:   PUSH    R1
        LOADFR  R2, R5, #0
        LOADFR  R3, R5, #1
        LOAD    R1, #0x779
        ADD     R2, R1
        STORFR  R2, R5, #0
        XOR     R3, R2
        SHL     R2, #3
        ADD     R3, R2
        LOAD    R1, #0x1F8
        AND     R1, R2
        JNE     keep
        ADD     R3, R3
keep:   STORFR  R3, R5, #1
        POP     R1
        RET
