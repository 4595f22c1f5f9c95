; Recursive Fibonacci: fib(20).
RESULT = $0400

start:  grow 1
        set r0, 20
        call fib
        stma r0, RESULT
        native
        rts

        ; r0 = n on entry, fib(n) on return
fib:    cmpi r0, 2
        bc recurse
        ret
recurse:
        grow 2
        copy r0, r2
        decr r0
        call fib
        copy r1, r0
        copy r0, r2
        subi r0, 2
        call fib
        add r0, r1
        copy r2, r0
        rets 2
