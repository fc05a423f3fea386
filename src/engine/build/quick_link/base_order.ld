/* This puts together the code that every test runs while it starts, reads, writes and ends.

   A forked test maps its program's code in pieces of 64 KiB, as it first uses them, and unmaps
   them at its end. In the linker's own order, it needs most of the pieces for a few bytes of each.
   A name that is missing here, or that matches nothing, only costs time. */
SECTIONS {
    .text.common : {
        /* These are the base itself and Rust's standard library. */
        *.base.*.o(.text .text.*)
        *(.text.*__rust_* .text.*__rdl_*)
        *liballoc-*:*(.text.*raw_vec*)
        *libstd-*:*(.text.*raw_vec* .text.*lang_start* .text.*2rt7cleanup* .text.*stack_overflow*)
        *libstd-*:*(.text.*4Once*call* .text.*5stdio* .text.*2fs*4File*2io*)
        *libstd-*:*(.text.*7process2id* .text.*4exit*)

        /* These are the C library and its unwinder. */
        *libc.a:malloc.o(.text) *libc.a:memmove*.o(.text*) *libc.a:memset*.o(.text*)
        *libc.a:errno-loc.o(.text)
        *libc.a:syscall.o(.text) *libc.a:getpid.o(.text) *libc.a:prctl.o(.text)
        *libc.a:setpgid.o(.text) *libc.a:recvmsg.o(.text) *libc.a:dup2.o(.text)
        *libc.a:read.o(.text) *libc.a:write.o(.text) *libc.a:close.o(.text) *libc.a:poll.o(.text)
        *libc.a:signal.o(.text) *libc.a:*sigaction.o(.text) *libc.a:sigaltstack.o(.text)
        *libc.a:mmap64.o(.text) *libc.a:mprotect.o(.text) *libc.a:munmap.o(.text)
        *libc.a:sysconf.o(.text) *libc.a:getpagesize.o(.text) *libc.a:getauxval.o(.text)
        *libc.a:pthread_self.o(.text) *libc.a:pthread_*attr_*.o(.text) *libc.a:pthread_mutex_*lock.o(.text)
        *libc.a:iofopen.o(.text) *libc.a:fileops.o(.text) *libc.a:genops.o(.text)
        *libc.a:open64*.o(.text) *libc.a:libc-cleanup.o(.text)
        *libc.a:libc-start.o(.text) *libc.a:*exit.o(.text) *libgcc_eh.a:unwind-dw2-fde*.o(.text)
    }
} INSERT BEFORE .text;
