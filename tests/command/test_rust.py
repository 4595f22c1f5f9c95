"""Rust. The first test to run may have to build `core`."""
import os

import pytest

import conftest
from conftest import LONG, ROOT

PLANETS = ROOT / "examples" / "rust" / "planets.rs"
START = "#![no_std]\n#![no_main]\n"
MAIN = '#[unsafe(no_mangle)] extern "C" fn main() -> core::ffi::c_int'


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(conftest, "TIMEOUT", 300)


@pytest.mark.parametrize("target, level", [
    ("ember", "-O2"), ("ember25", "-Os"), ("rv32im", "-O2"), ("rv32im", "-O0"),
    *([(ROOT / "tests" / "machines" / "sixteen.isa", "-O2")] if LONG else [])])
def test_the_example_sorts_and_formats(cw, target, level):
    assert cw.run("run", "-t", target, level, PLANETS).stdout == """\
Jupiter  69911 km   11.86 years
Saturn   58232 km   29.46 years
Uranus   25362 km   84.02 years
Neptune  24622 km  164.77 years
Earth     6371 km    1.00 years
Venus     6052 km    0.62 years
Mars      3390 km    1.88 years
Mercury   2440 km    0.24 years
first by name: Some(Planet { name: "Earth", radius_km: 6371, days_in_year: 365.25 })
"""


def test_the_heap_input_wide_numbers_and_a_panic(cw):
    cw.write("p.rs", START + """
extern crate alloc;
use alloc::{boxed::Box, collections::BTreeMap, string::ToString, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};
use corewright::{println, read_byte};
static COUNT: AtomicU32 = AtomicU32::new(0);
#[repr(align(128))] struct Aligned(u8);
""" + MAIN + """ {
    let map: BTreeMap<_, _> = core::iter::from_fn(read_byte)
        .map(|byte| (((byte as u128) << 100).to_string(), COUNT.fetch_add(1, SeqCst))).collect();
    let pairs: Vec<_> = map.into_iter().collect();
    let boxed = core::hint::black_box(Box::new(Aligned(5)));
    println!("{pairs:?} {}", &raw const *boxed as usize % 128);
    pairs[boxed.0 as usize].1 as _
}""")
    (cw / "scratch").mkdir()
    result = cw.run("run", "-t", "ember", "p.rs", input="BA", status=101,
                    env=os.environ | {"TMPDIR": str(cw / "scratch")})
    assert result.stdout == (f'[("{65 << 100}", 1), ("{66 << 100}", 0)] 0\n'
                             'panicked at p.rs:16:10:\n'
                             "index out of bounds: the len is 2 but the index is 5\n")
    assert cw.names() == {"p.rs"} and not any((cw / "scratch").iterdir())


def test_c_and_rust_call_each_other_with_core_alone(cw):
    cw.write("part.rs", """#![no_std]
        #[repr(C)] pub struct Mixed { small: u8, wide: i64, real: f32 }
        unsafe extern "C" { safe fn scale(by: i16, mixed: Mixed) -> f64; }
        #[unsafe(no_mangle)]
        extern "C" fn relay(mixed: Mixed) -> i32 { scale(-2, mixed) as i32 }
        #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }""")
    cw.write("p.c", """
        typedef struct { unsigned char small; long long wide; float real; } Mixed;
        int relay(Mixed);
        double scale(short by, Mixed m) { return by * (m.small + (m.wide >> 32) + m.real); }
        int main(void) { return relay((Mixed){1, -20LL << 32, 0.5}); }""")
    cw.run("run", "-t", "ember", "p.c", "part.rs", status=37)


@pytest.mark.parametrize("text, message", [
    ("fn main() {}", "start the file with `#![no_std]`"),
    (START + "use corewright as _;\n" + MAIN + ' {\n  unsafe { core::arch::asm!("nop") }; 0 }',
     "\np.rs:5:12: error: inline assembly is not supported"),
])
def test_a_refusal(cw, text, message):
    cw.write("p.rs", text)
    assert message in "\n" + cw.run("run", "-t", "ember", "p.rs", status=1).stderr


def test_what_is_missing_is_named_with_its_package(cw):
    def errors(compiler):
        return cw.run("run", "-t", "ember", PLANETS, status=1,
                      env=os.environ | {"COREWRIGHT_RUSTC": str(compiler)}).stderr

    assert "install the packages `rustc-web`" in errors(cw / "absent")
    cw.write("bare", f"#!/bin/sh\necho {cw.path}\n").chmod(0o755)
    assert "install the package `rust-web-src`" in errors(cw / "bare")
