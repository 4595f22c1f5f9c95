; Each tick of the timer moves a light one place to the left.
CONSOLE     = 0xF0
LEDS        = 0xF2
TIMER_IRQ   = 0xF4
TIMER_COUNT = 0xF6

        jmp main

tick:   sta TIMER_IRQ       ; any write clears the request
        lda LEDS
        add LEDS
        sta LEDS
        rti

main:   lda #1
        sta LEDS
        ei
sleep:  wai
        lda TIMER_COUNT
        cmp #4
        jnz sleep
        lda #'!'
        sta CONSOLE
        lda #'\n'
        sta CONSOLE
        hlt
