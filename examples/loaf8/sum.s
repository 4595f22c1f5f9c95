; Adds up a table, and tries each addressing mode.
; expect output: 3
; expect output: 23
; expect output: 63
; expect output: 163
; expect output: 40
; expect output: 20
; expect output: 110
; expect instructions = 44, cycles = 187
; expect A = 110, X = 4, C = 0, Z = 0, PC = 0x20

count = 4
start:  lda #0
        tax
.sum:   lda total
        add table,x
        sta total
        out
        inx
        txa
        cmp #count
        jnz .sum
        lda (ptr)
        out
        lda (ptr-1)-2
        out
        lda #200
        add total
        jc .over
        hlt
.over:  sub #-3
        out
        hlt
table:  .cell 3, 20, 40, 100
ptr:    .cell table+2
total:  .cell 0
