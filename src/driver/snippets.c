#include "driver/snippets.h"

#include "asm/asm.h"

static bool take_cells(Arena *arena, const Object *object, Snippet *snippet) {
    EACH (section, object->sections)
        EACH (extent, section->extents) {
            if (snippet->count || extent->address != snippet->address || extent->is_reserved)
                return false;
            uint64_t *cells = NEW_ARRAY(arena, uint64_t, extent->count);
            for (size_t i = 0; i < extent->count; i++)
                cells[i] = cells_get(&section->cells, extent->first_cell + i);
            *snippet = (Snippet){cells, extent->count, extent->address};
        }
    return true;
}

bool assemble_snippets(Arena *arena, Diags *diags, const Machine *machine,
                       CodegenOptions *options) {
    uint64_t address = options->origin;
    for (int i = 0; i < TEXT_COUNT; i++) {
        CodeLine line = {CODE_TEXT, machine->convention->texts[i]};
        Snippet *snippet = &options->snippets[i];
        if (!line.span.length)
            continue;
        const Object *object =
            assemble(arena, diags, machine, &(AsmInput){.code = &(Code){{&line, 1}}}, 1,
                     &(AsmOptions){.has_origin = true, .origin = address});
        if (!object)
            return false;
        snippet->address = address;
        if (!take_cells(arena, object, snippet)) {
            diag_error(diags, line.span,
                       "this code goes where the compiler puts it, so it cannot change its section "
                       "or address");
            return false;
        }
        address += snippet->count;
    }
    return true;
}
