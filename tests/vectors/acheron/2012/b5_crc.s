; Bit-wise CRC-16 (polynomial $1021, start $ffff) of "123456789" and of 1024 bytes.
RESULT = $0400
DATA = $4000

        ; r0 crc, r1 pointer, r2 length
start:  grow 3
        set r1, digits
        set r2, 9
        call crc16
        stma r0, RESULT
        set r1, DATA
        set r2, 1023
make:   copy r0, r2
        shr r0, 2
        xorr r0, r2
        stmb r0, r1
        incr r1
        decloop r2, 1, make
        set r1, DATA
        set r2, 1024
        call crc16
        stma r0, RESULT+2
        native
        rts

        ; inside: r0 byte, r1 bit counter, r2 crc, r3 pointer, r4 length
crc16:  grow 2
        set r2, $ffff
        decr r4
nextbyte:
        ldmb r0, r3
        bswap r0
        xorr r2, r0
        set r1, 7
nextbit:
        shl r2, 1
        bnc even
        xori r2, $1021
even:   decloop r1, 1, nextbit
        incr r3
        decloop r4, 1, nextbyte
        rets 2

digits: .byte "123456789"
