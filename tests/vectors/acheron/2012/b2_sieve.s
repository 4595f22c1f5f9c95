; Sieve of odd numbers, 8191 flags: count of primes and the last one.
RESULT = $0400
FLAGS = $4000
LIMIT = FLAGS+8191

        regnames flag, candidate, count, strike, scratch, last
start:  grow 6
        set scratch, 1
        set flag, FLAGS
fill:   stmb scratch, flag
        incr flag
        cmpi flag, LIMIT
        bnc fill
        clr count
        set candidate, 3
        set flag, FLAGS
scan:   ldmb scratch, flag
        bz next
        incr count
        copy last, candidate
        copy strike, flag
        ba step
clear:  clrmbp
step:   add strike, candidate
        cmpi strike, LIMIT
        bnc clear
next:   addi candidate, 2
        incr flag
        cmpi flag, LIMIT
        bnc scan
        stma count, RESULT
        stma last, RESULT+2
        native
        rts
