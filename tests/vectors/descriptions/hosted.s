start:  grow 1
        with r0
        setp $FE
        incp3
        stma $0400
        native
        rts
