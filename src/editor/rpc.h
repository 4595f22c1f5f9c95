// JSON messages as the debug adapter and the language server exchange them: header lines with a
// `Content-Length`, an empty line, and then so many bytes.
#pragma once

#include <jansson.h>

#include "base/writer.h"

enum { MAX_RPC_HEADER_BYTES = 8 << 10, MAX_RPC_BODY_BYTES = 64 << 20 };

// Waits for some bytes, and gives their number; 0 at the end of the input.
typedef size_t RpcReader(void *context, char *bytes, size_t room);

// Whether the reader would answer at once.
typedef bool RpcPoller(void *context);

// Start with the first five members set.
typedef struct {
    Arena *arena;
    RpcReader *read;
    RpcPoller *is_ready;
    void *context;
    Writer *out;

    VEC(char) input;
    size_t taken; // of that
    char problem[256];
} Rpc;

typedef enum { RPC_MESSAGE, RPC_MALFORMED, RPC_END } RpcStatus;

// Waits for a message, which is an object for the caller to release. If it is malformed, `problem`
// says how, and the next call goes on behind it.
RpcStatus rpc_receive(Rpc *rpc, json_t **message);

// Whether a message has begun to arrive, or the input has ended.
bool rpc_is_pending(const Rpc *rpc);

// Writes, flushes and releases a message.
void rpc_send(Rpc *rpc, json_t *message);

// A string of any bytes. Those that are not UTF-8 become U+FFFD.
json_t *rpc_string(Text text);
