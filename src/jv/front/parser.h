// What the two halves of the parser share. After an error the parser sees only the end.
#pragma once

#include "jv/front/tree.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const JvToken *at, *end;
    TypeTest *is_type;
    void *context;
    int nesting;
    bool has_failed;
} JvParser;

static inline bool token_says(const JvToken *token, const char *text) {
    return (token->kind == JV_MARK || token->kind == JV_NAME) && text_is(token->text, text);
}

static inline const JvToken *ahead(const JvParser *p, int distance) {
    return p->at + MIN(distance, p->end - p->at);
}

static inline bool accept(JvParser *p, const char *text) {
    bool is_there = token_says(p->at, text);
    p->at += is_there;
    return is_there;
}

void jv_stop(JvParser *p, const char *code, Span at, const char *format, ...) PRINTF_LIKE(4, 5);
void jv_expected(JvParser *p, const char *what);
void jv_expect(JvParser *p, const char *mark);
Text jv_expect_name(JvParser *p, const char *what);
bool jv_is_keyword(Text name);

// It starts at the token at hand. `jv_finish` gives it its end, and what follows from its parts.
Node *jv_node(JvParser *p, NodeKind kind);
Node *jv_finish(JvParser *p, Node *node);

// Runs `parse` one level further in, unless that is too deep.
Node *jv_nested(JvParser *p, Node *(*parse)(JvParser *p));

TypeName jv_parse_type(JvParser *p);
void jv_parse_brackets(JvParser *p, TypeName *type); // adds a dimension for each `[]`
Node *jv_parse_postfix(JvParser *p);
Node *jv_parse_value(JvParser *p);
