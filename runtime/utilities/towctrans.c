// newlib's needs its multibyte locales, which are left out.
#include <wctype.h>

wint_t towctrans(wint_t character, wctrans_t mapping) {
    return mapping == wctrans("tolower") ? towlower(character) : towupper(character);
}
