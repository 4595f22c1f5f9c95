// Linking, and image files: whatever is written reads back as the same cells.
#include "link/link.h"
#include "object/loader.h"
#include "support.h"

static const char TWO_MEMORIES[] = "machine m\n"
                                   "memory rom: 256 cells of 8 bits\n"
                                   "memory ram: 256 cells of 8 bits\n";

typedef struct {
    int section;
    uint64_t address, count;
    bool is_reserved;
} Placing;

// Sections 0 and 1 are in `rom`, 2 in `ram`. Every cell holds its own address.
static const Program *link_pieces(Workspace *w, const Placing *pieces, Object *object) {
    static const char *const names[] = {"a", "b", "c"};
    for (int i = 0; i < 3; i++)
        PUSH(w->arena, object->sections, (Section){names[i], i / 2, {.bits = 8}});
    for (; pieces->count; pieces++) {
        Section *section = &object->sections.items[pieces->section];
        PUSH(w->arena, section->extents,
             (Extent){pieces->address, pieces->count, section->cells.count, pieces->is_reserved});
        for (uint64_t i = 0; i < pieces->count && !pieces->is_reserved; i++)
            cells_append_repeated(w->arena, &section->cells, pieces->address + i, 1);
    }
    return link_program(w->arena, &w->diags, must_load(w, TWO_MEMORIES), object);
}

static void test_neighbours_are_joined_and_the_rest_is_shared(void **state) {
    Object object = {0};
    const Placing pieces[] = {{0, 8, 2},        {0, 100, 3}, {0, 103, 1}, {1, 4, 4},
                              {1, 10, 5, true}, {2, 8, 1},   {0}};
    const Program *program = link_pieces(*state, pieces, &object);
    const Image *rom = &program->images.items[0];
    assert_int_equal(rom->segments.count, 2);
    assert_int_equal(image_size(rom), 10);
    EACH (segment, rom->segments)
        for (size_t i = 0; i < segment->cells.count; i++)
            assert_int_equal(cells_get(&segment->cells, i), segment->address + i);
    assert_ptr_equal(rom->segments.items[1].cells.data,
                     (char *)object.sections.items[0].cells.data + 2);
    assert_int_equal(image_start(&program->images.items[1]), 8);
}

static void test_overlap_and_overflow(void **state) {
    static const struct {
        Placing pieces[4];
        const char *message;
    } cases[] = {
        {{{0, 0, 261}}, "`rom` holds 256 cells; the program needs 261"},
        {{{2, 250, 7, true}}, "`ram` holds 256 cells; the program needs 257"},
        {{{0, UINT64_MAX, 2, true}}, "the program needs 18446744073709551617"},
        {{{0, 0, 16}, {1, 14, 4}},
         "`b` at 0xE..0x11 (4 cells) overlaps `a` at 0x0..0xF (16 cells) by 2 cells"},
        {{{0, 0, 16, true}, {1, 2, 1}, {1, 9, 1}},
         "`b` at 0x9..0x9 (1 cell) overlaps `a` at 0x0..0xF (16 reserved cells)"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_null(link_pieces(*state, cases[i].pieces, &(Object){0}));
        expect_within("a link", take_messages(*state), cases[i].message);
    }
}

enum { CELLS = 1 << 17 };

static Image random_image(Arena *arena, uint64_t *seed, int bits, uint64_t address) {
    Image image = {.cell_bits = bits};
    for (uint64_t runs = 1 + random_below(seed, 4); runs--;) {
        address += random_below(seed, 12);
        Cells *cells = image_tail(arena, &image, address);
        for (uint64_t count = 1 + random_below(seed, 20); count--;)
            cells_append_repeated(arena, cells, random_value(seed, bits),
                                  1 + random_below(seed, 8) / 7 * 5);
        address = image_end(&image);
    }
    return image;
}

static uint64_t cell_or_zero(const Image *image, uint64_t address) {
    const Segment *segment = image_find(image, address);
    return segment ? cells_get(&segment->cells, address - segment->address) : 0;
}

static void expect_same_cells(const Image *image, const Section *section) {
    uint64_t found = 0;
    EACH (extent, section->extents)
        for (uint64_t i = 0; i < extent->count; i++) {
            assert_int_equal(cells_get(&section->cells, extent->first_cell + i),
                             cell_or_zero(image, extent->address + i));
            found += image_find(image, extent->address + i) != NULL;
        }
    assert_int_equal(found, image_size(image));
}

typedef struct {
    Space space;
    Layout layout;
    Image image;
    FileContents file;
} Sample;

static Sample random_sample(Workspace *w, uint64_t *seed, const ImageFormat *format) {
    int bits = 1 + (int)random_below(seed, random_below(seed, 2) ? 16 : 64);
    int cells_in_word = 1 + (int)random_below(seed, (uint64_t)MIN(64 / bits, 4));
    // Near 64 KiB, for formats that must not cross it.
    uint64_t start =
        format->counts_bytes
            ? 0x10000 / (uint64_t)bytes_in(bits * cells_in_word) * (uint64_t)cells_in_word - 20
            : random_below(seed, 100);
    Sample sample = {
        {"m", bits, 4 * CELLS, (CellOrder)random_below(seed, 3)},
        {format, .word_bits = bits * cells_in_word, .has_order = random_below(seed, 2),
         .order = (CellOrder)random_below(seed, 2)},
        random_image(w->arena, seed, bits, start),
    };
    Roms roms =
        layout_arrange(w->arena, &w->diags, "f", &sample.layout, &sample.space, &sample.image);
    assert_int_equal(roms.count, 1);
    roms.items[0].name = "f";
    Writer out = writer_in_memory(w->arena);
    format->write(&out, &roms.items[0]);
    sample.file = (FileContents){(char *)writer_string(&out), out.buffer.count};
    return sample;
}

static void test_images_read_back(void **state) {
    Workspace *w = *state;
    uint64_t seed = 1;
    for (const ImageFormat *const *format = image_formats; *format; format++)
        for (int round = 0; round < test_rounds(100) && (*format)->read; round++) {
            Sample sample = random_sample(w, &seed, *format);
            LoadedImage loaded;
            image_load(w->arena, &w->diags, "f", sample.file, &sample.layout, &sample.space,
                       &loaded);
            expect_equal((*format)->name, take_messages(w), "");
            expect_same_cells(&sample.image, &loaded.section);
        }
}

static void test_damaged_images_load_or_give_a_message(void **state) {
    static const char damage[] = "0123456789aFxS:@*#/_ \n\xC2\xFF";
    Workspace *w = *state;
    uint64_t seed = 2;
    for (const ImageFormat *const *format = image_formats; *format; format++)
        for (int round = 0; round < test_rounds(100) && (*format)->read; round++) {
            Sample sample = random_sample(w, &seed, *format);
            for (uint64_t count = 1 + random_below(&seed, 4); count--;)
                sample.file.bytes[random_below(&seed, sample.file.size)] =
                    damage[random_below(&seed, sizeof damage - 1)];
            sample.file.size -= random_below(&seed, 2) * random_below(&seed, sample.file.size);
            sample.file.bytes[sample.file.size] = '\0';
            LoadedImage loaded;
            bool is_loaded = image_load(w->arena, &w->diags, "f", sample.file, &sample.layout,
                                        &sample.space, &loaded);
            assert_int_equal(is_loaded, *take_messages(w) == '\0');
            EACH (extent, loaded.section.extents)
                assert_true(extent->address + extent->count <= sample.space.count);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_neighbours_are_joined_and_the_rest_is_shared),
        WORKSPACE_TEST(test_overlap_and_overflow),
        WORKSPACE_TEST(test_images_read_back),
        WORKSPACE_TEST(test_damaged_images_load_or_give_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
