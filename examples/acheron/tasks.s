; Two tasks that never yield. A timer takes the machine from one and gives it to the other:
;
;     corewright run -t timed.isa tasks.s --on-host=interpret
;
; Each sums the numbers up to its own limit, and prints its letter now and then.
CONSOLE = $D000
TIMER = $D010
SUMS = $0400            ; a word for each task
RUNNING = $0404         ; how many have not finished
PARKED_PAGE = $0500     ; the waiting task's zero page
PARKED_STACK = $0600    ; and its CPU stack
PARKED_S = $0405

start:  grow 4
        with r0
        setp 2
        stmba RUNNING
        calln fork      ; both tasks go on from here, with their number in r0
        with r0
        bnz second
        with r1
        setp 'a'
        with r2
        setp 300
        call work
wait:   with r1
        ldmba RUNNING
        bnz wait
        setp 10
        stmba CONSOLE
        native
        sei
        jmp disableInstructionTrap

second: with r1
        setp 'b'
        with r2
        setp 200
        call work
idle:   ba idle

        regnames sum, scratch, number, letter, count
work:   mgrow 2
        with sum
        clrp
@next:  with sum
        add count
        with count
        movep scratch
        andi 15
        bnz @quiet
        with letter
        stmba CONSOLE
@quiet: with count
        decloopi 1, @next
        with scratch
        setp SUMS
        addea2 number
        with sum
        stm scratch
        calln finish
        retm

; ---- 6502 code

finish: dec RUNNING
        rts

; Parks a copy of the calling task, in which P is 1 and not 0, and starts the timer.
fork:   lda #0
        sta 0,x
        sta 1,x
        clc             ; a parked task has its program counter in iptr
        ldy #zpTop
:       lda 0,y
        sta PARKED_PAGE,y
        dey
        bne :-
        inc PARKED_PAGE,x
        lda iptr
        adc iptr_offset
        sta PARKED_PAGE+iptr
        bcc :+
        inc PARKED_PAGE+iptr+1
:       lda #$FF        ; it never returns, so its stack starts empty
        sta PARKED_S
        cli
        rts

; The interrupt may come in the middle of an instruction, so it only asks for a trap.
tick:   pha
        txa
        pha
        sta TIMER
        lda #<switch
        ldx #>switch
        jsr enableInstructionTrap
        pla
        tax
        pla
        rti

; Exchanges the two tasks: the zero page from the lower window up, and the deeper stack.
switch: sei
        jsr disableInstructionTrap
        ldx rptr
        cpx PARKED_PAGE+rptr
        bcc :+
        ldx PARKED_PAGE+rptr
:       lda 0,x
        ldy PARKED_PAGE,x
        sta PARKED_PAGE,x
        sty 0,x
        inx
        cpx #zpTop+1
        bne :-
        tsx
        lda PARKED_S
        stx PARKED_S
        tax
        txs
        cpx PARKED_S
        bcc :+
        ldx PARKED_S
:       lda $0100,x
        ldy PARKED_STACK,x
        sta PARKED_STACK,x
        tya
        sta $0100,x
        inx
        bne :-
        cli
        jmp continueFromInstructionTrap

        .segment "VECTORS"
        .word 0, 0, tick
