        set 5
        with r1 set 6
        show
        with r0
        show
        .org 0x10
        stop
