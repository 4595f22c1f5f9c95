        .set    CONSOLE, -256
        .globl  _start
_start: ldi     r8, text            ; two words: ldi and ldih
next:   ld.b    r2, (r8)++
        cmp     r2, 0
        bra.eq  done
        st.b    (r0+CONSOLE), r2
        bra     next
done:   halt                        ; the exit status is r1
text:   .asciz  "Hello\n"
