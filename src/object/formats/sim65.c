// The executables of cc65's simulator: raw bytes after a header of twelve.
#include "object/loader.h"

static const char magic[] = "sim65", version_preset[] = "sim65_version";

enum { VERSION = 2 };
enum { AT_VERSION = sizeof magic - 1, AT_CPU, AT_SP, AT_LOAD, AT_ENTRY = AT_LOAD + 2 };
enum { HEADER_BYTES = AT_ENTRY + 2 };

// The bytes of the header that only a description knows the meaning of.
static const char *const preset_names[AT_LOAD] = {
    [AT_VERSION] = version_preset, [AT_CPU] = "sim65_cpu", [AT_SP] = "sim65_sp"};

// No text has a control character where the version is.
static bool has_sim65_header(const char *bytes) {
    return strncmp(bytes, magic, AT_VERSION) == 0 && bytes[AT_VERSION] > 0 &&
           bytes[AT_VERSION] < '\t';
}

static void write_address(Writer *out, uint64_t address) {
    write_char(out, (char)address);
    write_char(out, (char)(address >> 8));
}

static void write_sim65(Writer *out, const Rom *rom) {
    write_string(out, magic);
    write_char(out, VERSION);
    for (int at = AT_CPU; at < AT_LOAD; at++)
        write_char(out, (char)preset_value(&rom->presets, preset_names[at]));
    write_address(out, rom->start);
    write_address(out, rom->has_entry ? rom->entry : rom->start);
    bin_format.write(out, rom);
}

static uint64_t address_at(const uint8_t *bytes) {
    return bytes[0] | (uint64_t)bytes[1] << 8;
}

static void read_sim65(ImageLoader *loader) {
    const uint8_t *bytes = (const uint8_t *)loader->file.bytes;
    if (loader->file.size < HEADER_BYTES || !has_sim65_header(loader->file.bytes)) {
        loader_error(loader, (Span){0}, "it does not start with sim65's header of %d bytes",
                     HEADER_BYTES);
        return;
    }
    if (bytes[AT_VERSION] != VERSION) {
        loader_error(loader, (Span){0}, "its header has version %d; only %d is known",
                     bytes[AT_VERSION], VERSION);
        return;
    }
    for (int at = AT_VERSION; at < AT_LOAD; at++)
        PUSH(loader->arena, loader->loaded->presets, (Preset){preset_names[at], bytes[at]});
    loader_seek_word(loader, address_at(bytes + AT_LOAD), (Span){0});
    loader_set_entry(loader, address_at(bytes + AT_ENTRY));
    loader_put_bytes(loader, bytes + HEADER_BYTES, loader->file.size - HEADER_BYTES, (Span){0});
}

const ImageFormat sim65_format = {
    .name = "sim65",
    .endings = {".sim65"},
    .gaps = GAPS_AFTER_FIRST,
    .holds_bytes = true,
    .is_binary = true,
    .address_bits = 16,
    .write = write_sim65,
    .read = read_sim65,
    .has_header = has_sim65_header,
    .first_preset = version_preset,
};
