; Assembles to object.hex (with relocs.tsv); linked at $1000 it is linked.hex.
; An encoding exercise: it is not meant to be run.

        .set    ALL16, $ffff
        .set    ALL32, (ALL16 << 16) | ALL16
        .text
        .globl  _start

_start: bra     _start                  ; offset 0
        brl.nz  testStuff               ; .nz is .ne; offset +15 words
systemInit:
        ldih    r0, ALL16
        ldi     r0, 0x1234
        ldi     r1, ALL32               ; two words
        ldi     r1, ALL16 >> 1
        ldi     r3, #1234 << 16         ; two words
        ldi     r4, systemInit          ; two words, two relocations
        ldi     r4, _start              ; the same against a global symbol
        ldis    r5, -1
        ldis    r5, ALL16
        brl.z   systemInit              ; offset -13 words
testStuff:
        brl     r12
        bra.eq  testStuff               ; .eq on purpose: the original set that bit by mistake
someData:
        .half   0, ALL16
        .word   $78563412
        .byte   0, %00010001, '"', '3'
        .word   $12345678
        .space  4
