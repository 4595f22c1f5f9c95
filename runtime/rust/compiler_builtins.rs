//! rustc insists on a crate of this name. Its helpers are the C library's and the back end's.
#![feature(compiler_builtins)]
#![compiler_builtins]
#![no_std]
