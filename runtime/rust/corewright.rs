//! What a `no_std` program needs from the machine: printing, a panic handler and a heap, all by way
//! of the C library. A program that does not name this crate brings its own.
#![no_std]

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_int;
use core::fmt::{self, Write};
use core::panic::PanicInfo;

mod c {
    use core::ffi::c_int;

    unsafe extern "C" {
        pub safe fn putchar(byte: c_int) -> c_int;
        pub safe fn getchar() -> c_int;
        pub safe fn exit(status: c_int) -> !;
        pub safe fn malloc(size: usize) -> *mut u8;
        pub safe fn memalign(alignment: usize, size: usize) -> *mut u8;
        pub fn free(block: *mut u8);
    }
}

/// The machine's output.
pub struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            c::putchar(byte.into());
        }
        Ok(())
    }
}

#[macro_export]
macro_rules! print {
    ($($arguments:tt)*) => {{
        let _ = ::core::fmt::Write::write_fmt(&mut $crate::Console, format_args!($($arguments)*));
    }};
}

#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($arguments:tt)*) => { $crate::print!("{}\n", format_args!($($arguments)*)) };
}

/// The next byte of input, or `None` at its end.
pub fn read_byte() -> Option<u8> {
    c::getchar().try_into().ok()
}

pub fn exit(status: c_int) -> ! {
    c::exit(status)
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    println!("{info}");
    exit(101) // as `std` does
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= align_of::<u64>() {
            c::malloc(layout.size())
        } else {
            c::memalign(layout.align(), layout.size())
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { c::free(block) }
    }
}
