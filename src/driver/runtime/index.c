#include "driver/runtime/index.h"

#include "driver/bundled.h"

static Text take_word(const char **at) {
    Text word = {*at, strcspn(*at, " \n")};
    *at += word.length;
    *at += **at == ' ';
    return word;
}

MemberIndex member_index(Arena *arena) {
    MemberIndex index = {0};
    for (const char *at = bundled_text(bundled_runtime, "members.txt"); *at;
         at = strchr(at, '\n') + 1) {
        if (*at == '#')
            continue;
        LibraryMember *member = CLONE(arena, LibraryMember, text_copy(arena, take_word(&at)));
        while (*at == '-')
            PUSH(arena, member->options, text_copy(arena, take_word(&at)));
        while (*at != '\n')
            map_put(arena, member_is_own(member) ? &index.own : &index.newlib, take_word(&at),
                    member);
    }
    return index;
}
