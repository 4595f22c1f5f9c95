// What the first step of loading shares: cutting files and devices into declarations.
#pragma once

#include "isa/load/loader.h"

const DeclarationKind *find_kind(const Token *keyword);

// The token after the declaration that starts at `token`.
const Token *declaration_end(Loader *loader, const Token *token);

// Adds what the parser holds to the loader's declarations.
void gather_declaration(Parser *p, bool is_inherited);

// declarations.c
Declaration *keep_declaration(Loader *loader, Declaration declaration);
void add_declaration(Parser *p, Declaration declaration, bool replaces);
void gather_removal(Parser *p); // takes what follows `remove`

// devices.c. The `device` of that name, or NULL.
Declaration *find_device(const Loader *loader, Text name);

// The name of the device that an `attach` is of.
const Token *attached_device(const Declaration *attach);

// Declares a copy of the device's members, for one `attach`.
void gather_attachment(Loader *loader, Declaration *attach);
