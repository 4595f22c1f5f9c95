#include "cli/commands/screens.h"

#include "cli/host/output.h"
#include "sim/picture.h"

static Screen find_screen(const Machine *machine, const char *request) {
    EACH (picture, machine->pictures) {
        size_t length = strlen(picture->name);
        if (strncmp(request, picture->name, length) == 0 && request[length] == '=')
            return (Screen){picture, request + length + 1};
    }
    return (Screen){machine->pictures.count == 1 ? machine->pictures.items : NULL, request};
}

bool screens_choose(Cli *cli, const Machine *machine, const Strings *requests, Screens *screens) {
    EACH (request, *requests) {
        if (!machine->pictures.count)
            return usage_error(cli, "`--screen`: `%s` has no picture; attach a `frame_buffer`",
                               machine->name);
        PUSH(cli->arena, *screens, find_screen(machine, *request));
        if (!LAST(*screens).picture)
            return usage_error(cli,
                               "`%s` has several pictures; name one, as in `--screen %s=a.png`",
                               machine->name, machine->pictures.items[0].name);
    }
    return true;
}

bool screens_open(Cli *cli, Screens *screens) {
    EACH (screen, *screens)
        if (!(screen->out = output_open(cli, screen->path)))
            return false;
    return true;
}

bool screens_write(Cli *cli, Sim *sim, const Screens *screens) {
    EACH (screen, *screens) {
        if (!sim_write_picture(sim, &cli->diags, screen->picture, screen->out))
            return false;
        output_close(cli, screen->out);
    }
    return true;
}
