#include "editor/rpc.h"

#include <stdio.h>
#include <stdlib.h>

enum { READ_BYTES = 64 << 10 };

static const char length_header[] = "content-length:";

static Text unread(const Rpc *rpc) {
    return (Text){rpc->input.items ? rpc->input.items + rpc->taken : "",
                  rpc->input.count - rpc->taken};
}

static bool read_more(Rpc *rpc) {
    Text rest = unread(rpc);
    if (rpc->taken)
        memmove(rpc->input.items, rest.start, rest.length);
    rpc->input.count = rest.length;
    rpc->taken = 0;
    RESERVE(rpc->arena, rpc->input, READ_BYTES);
    size_t count = rpc->read(rpc->context, rpc->input.items + rest.length, READ_BYTES);
    rpc->input.count += count;
    return count;
}

// A line that is too long comes in pieces.
static bool read_line(Rpc *rpc, Text *line) {
    const char *end;
    while (!(end = memchr(unread(rpc).start, '\n', unread(rpc).length)) &&
           unread(rpc).length < MAX_RPC_HEADER_BYTES)
        if (!read_more(rpc))
            return false;
    *line = end ? text_between(unread(rpc).start, end + 1) : unread(rpc);
    rpc->taken += line->length;
    while (line->length && line->start[line->length - 1] <= ' ')
        line->length--;
    return true;
}

// The header may follow the rest of a message whose length was wrong. Gives no start if it is
// absent.
static Text stated_length(Text line) {
    size_t size = sizeof length_header - 1;
    for (size_t i = 0; i + size <= line.length; i++)
        if (text_is_any_case((Text){line.start + i, size}, length_header))
            return (Text){line.start + i + size, line.length - i - size};
    return (Text){0};
}

static RpcStatus malformed(Rpc *rpc, const char *problem, const char *detail) {
    snprintf(rpc->problem, sizeof rpc->problem, "%s%s", problem, detail);
    return RPC_MALFORMED;
}

static RpcStatus read_header(Rpc *rpc, uint64_t *length) {
    bool has_length = false;
    Text line;
    for (bool has_begun = false;; has_begun |= line.length > 0) {
        if (!read_line(rpc, &line))
            return RPC_END;
        if (has_begun && !line.length)
            break;
        Text digits = stated_length(line);
        while (digits.length && *digits.start == ' ')
            digits = (Text){digits.start + 1, digits.length - 1};
        if (digits.start)
            has_length = read_digits(digits, 10, length);
    }
    return has_length ? RPC_MESSAGE
                      : malformed(rpc, "the header has no `Content-Length` with a number", "");
}

static RpcStatus skip_body(Rpc *rpc, uint64_t length) {
    while (unread(rpc).length < length) {
        length -= unread(rpc).length;
        rpc->taken = rpc->input.count;
        if (!read_more(rpc))
            return RPC_END;
    }
    rpc->taken += length;
    return malformed(rpc, "the message is longer than 64 MB", "");
}

RpcStatus rpc_receive(Rpc *rpc, json_t **message) {
    uint64_t length = 0;
    RpcStatus status = read_header(rpc, &length);
    if (status != RPC_MESSAGE)
        return status;
    if (length > MAX_RPC_BODY_BYTES)
        return skip_body(rpc, length);
    while (unread(rpc).length < length)
        if (!read_more(rpc))
            return RPC_END;
    json_error_t error;
    *message = json_loadb(unread(rpc).start, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    rpc->taken += length;
    if (!*message)
        return malformed(rpc, "the message is not JSON: ", error.text);
    if (json_is_object(*message))
        return RPC_MESSAGE;
    json_decref(*message);
    return malformed(rpc, "the message is not a JSON object", "");
}

bool rpc_is_pending(const Rpc *rpc) {
    return unread(rpc).length || rpc->is_ready(rpc->context);
}

void rpc_send(Rpc *rpc, json_t *message) {
    char *body = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (!body)
        return;
    write_format(rpc->out, "Content-Length: %zu\r\n\r\n", strlen(body));
    write_string(rpc->out, body);
    writer_flush(rpc->out);
    free(body);
}

// 0 if no character that Jansson accepts starts the text.
static size_t valid_length(Text text) {
    char character[5] = {0};
    memcpy(character, text.start, MIN(text.length, sizeof character - 1));
    if (!(*character & 0x80))
        return 1;
    json_t *string = json_stringn(character, character_length(character));
    size_t length = json_string_length(string);
    json_decref(string);
    return length;
}

json_t *rpc_string(Text text) {
    json_t *string = json_stringn(text.length ? text.start : "", text.length);
    if (string)
        return string;
    Writer mended = writer_in_memory(arena_new(NULL));
    while (text.length) {
        size_t length = valid_length(text), taken = MAX(length, 1);
        write_text(&mended, length ? (Text){text.start, length} : text_of("\xEF\xBF\xBD"));
        text = (Text){text.start + taken, text.length - taken};
    }
    string = json_stringn(mended.buffer.items, mended.buffer.count);
    arena_free(mended.arena);
    return string;
}
