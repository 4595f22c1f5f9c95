; `corewright test` runs every program here that has expectations in its comments.
;
; expect output: 42
; expect R0 = 42, Z = 1
; expect ram[product] = 42
; expect cycles <= 50

        li r1, 7
        li r2, 6
        call multiply
        print r0
        li r1, product
        st r0, [r1]
        halt

; r0 = r1 * r2, where r2 is not 0
multiply:
        li r0, 0
        li r3, 1
.again: add r0, r1
        sub r2, r3
        jnz .again
        ret

product:
        .cell 0
