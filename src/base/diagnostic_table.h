/* Every diagnostic, as ROW(name, code, severity, gaps, text). A code that comes in both severities
 * has a row for each. scripts/list-diagnostics.py makes the list in anyprof(1) from these rows.
 * It is included once for each use, with HEADING and ROW defined. */
/* clang-format off */

HEADING("Does the profile fit?")
ROW(EXECUTABLE_MISMATCH, "executable-mismatch", WARNING, GAP_MISMATCH,
    "The executable is another build, so the figures may belong to other functions. This is an "
    "error unless --allow-mismatch is given.")
ROW(UNUSED_EXECUTABLE, "executable-mismatch", WARNING, GAP_UNLIKE,
    "The profile names its own program, and the executable that was given is not it.")
ROW(OTHER_PROGRAM, "executable-mismatch", WARNING, GAP_TIME | GAP_CALLS | GAP_UNLIKE,
    "A profile in a folder is of another build or program, and was left out.")
ROW(DIFFERENT_BUILDS, "executable-mismatch", WARNING, GAP_MIXTURE,
    "The inputs are of different builds of one program, whose functions are kept apart.")
ROW(UNVERIFIED, "unverified", NOTE, GAP_NONE,
    "Nothing speaks for or against the executable.")
ROW(LOAD_OFFSET, "load-offset", NOTE, GAP_NONE,
    "The code ran at another address, as with ASLR on Windows, PIE before glibc 2.27, or relocated "
    "firmware.")
ROW(GUESSED_OFFSET, "load-offset", WARNING, GAP_NONE,
    "The same, where the offset is a guess.")
ROW(MISSING_MODULE, "missing-module", WARNING, GAP_NONE,
    "A program or library was not found, or is another build, and is shown as one row.")
ROW(UNMAPPED_SAMPLES, "unmapped-samples", WARNING, GAP_NONE,
    "Samples lie outside every mapping, or in one with no file, and are shown as one row.")
ROW(UNREADABLE_SLICE, "unreadable-slice", WARNING, GAP_NONE,
    "A slice of a universal file could not be used.")

HEADING("Why is the report empty?")
ROW(NO_SAMPLES, "no-samples", WARNING, GAP_NONE,
    "The run was short, asleep or inside shared libraries.")
ROW(NO_ARCS, "no-arcs", WARNING, GAP_NONE,
    "The code was not compiled with -pg, or all of it was inlined. On AArch64, Clang 14 does not "
    "tell glibc who the caller is, so its calls are lost too.")
ROW(STRIPPED, "stripped", WARNING, GAP_NONE,
    "The executable has no symbols.")
ROW(UNKNOWN_CODE, "unknown-code", NOTE, GAP_NONE,
    "Some of the executable's code has no symbol, or a twentieth of the time is in such code of a "
    "library.")
ROW(NO_LINES, "no-lines", WARNING, GAP_NONE,
    "The executable has no line information.")
ROW(NO_INSTRUCTIONS, "no-instructions", WARNING, GAP_NONE,
    "--disassemble cannot show some function's code.")
ROW(NO_STATIC_CALLS, "no-static-calls", WARNING, GAP_NONE,
    "-c cannot read the executable's code.")
ROW(NO_CALL_GRAPH, "no-call-graph", NOTE, GAP_NONE,
    "A saved flat profile does not name callers.")

HEADING("What did the writer miss?")
ROW(LIBRARY_TIME, "library-time", NOTE, GAP_NONE,
    "A gmon.out has no time from shared libraries, nor their calls back into the program, such as "
    "qsort's.")
ROW(LIBRARY_CALLS, "library-calls", NOTE, GAP_NONE,
    "A gmon.out has calls into a library, which --library shows.")
ROW(THREADS, "threads", WARNING, GAP_CALLS,
    "The program can start threads, and the C library loses calls that they make at the same "
    "moment, so counts are lower bounds.")
ROW(FULL_BIN, "full-bin", WARNING, GAP_TIME,
    "A histogram bin is full or has evidently wrapped, so its function's time is a lower bound.")
ROW(BIN_WRAP, "bin-wrap", NOTE, GAP_NONE,
    "A bin wraps after 65,535 samples, and the run was long enough to come near.")
ROW(COUNT_WRAP, "count-wrap", WARNING, GAP_CALLS,
    "A call count wraps after 4,294,967,295, and one came near, so counts are lower bounds.")
ROW(ARCS_LOST, "arcs-lost", WARNING, GAP_CALLS,
    "The dynamic linker had no room for some calls.")
ROW(FORKED_CHILD, "forked-child", WARNING, GAP_TIME | GAP_CALLS,
    "A forked child's gmon.out has no time of its own. What it repeats of its parent's work is "
    "counted once, so figures are lower bounds.")
ROW(COARSE_BINS, "coarse-bins", WARNING, GAP_NONE,
    "Bins are wider than the functions.")
ROW(AMBIGUOUS_CALLER, "ambiguous-caller", NOTE, GAP_NONE,
    "A call site could be in either of two functions. The executable's code settles most of these; "
    "a debug file alone cannot.")
ROW(LOST_CLONES, "lost-clones", NOTE, GAP_UNLIKE,
    "A gmon.sum from GNU gprof may have given a clone's calls to the function before it.")
ROW(UNSAMPLED_CODE, "unsampled-code", NOTE, GAP_NONE,
    "Functions that ran lie outside the histogram, so their time and the calls that they make are "
    "missing.")
ROW(ZERO_RATE, "zero-rate", WARNING, GAP_NONE,
    "The profile gives no sampling rate, so figures are numbers of samples.")
ROW(ASSUMED_RATE, "assumed-rate", NOTE, GAP_NONE,
    "The profile's format has no sampling rate, so its system's usual one is taken.")
ROW(NEGATIVE_SAMPLES, "negative-samples", NOTE, GAP_NONE,
    "Signed bins below zero were taken as zero.")

HEADING("What did the recorder miss?")
ROW(NOT_RECORDED, "not-recorded", WARNING, GAP_TIME | GAP_CALLS,
    "A program ran without the recorder, as a static or set-id one does.")
ROW(EARLIER_RECORDING, "earlier-recording", WARNING, GAP_NONE,
    "record --overwrite could not remove a file of the earlier recording.")
ROW(NAMES_NOT_KEPT, "names-not-kept", WARNING, GAP_NONE,
    "record could not write a module's names into the folder, so reports need the module.")
ROW(SAMPLING_RATE, "sampling-rate", NOTE, GAP_NONE,
    "The kernel gave fewer samples than were requested. Times are still right.")
ROW(NO_WAITING, "no-waiting", NOTE, GAP_NONE,
    "The recording has CPU time only: it was made with perf events, or the recorder was refused "
    "its thread.")
ROW(UNSAMPLED_TIME, "unsampled-time", WARNING, GAP_TIME,
    "More than a twentieth of the CPU time of a process, or of a folder's whole run, is in no "
    "sample.")
ROW(PARTIAL_STACKS, "partial-stacks", WARNING, GAP_STACKS,
    "More than a twentieth of the time is in stacks that could not be followed to their end, as in "
    "code with neither unwind tables nor frame pointers.")
ROW(UNCOUNTED_CALLS, "uncounted-calls", WARNING, GAP_CALLS,
    "Code in a library that was compiled with -pg was sampled, but no call into it was counted, so "
    "its counts are shown as unknown.")
ROW(INCOMPLETE_RECORDING, "incomplete-recording", WARNING, GAP_TIME | GAP_CALLS,
    "The file could not grow, so times and counts are too low.")

HEADING("What do Apple's profilers leave out?")
ROW(INFERRED_WAIT, "inferred-wait", NOTE, GAP_NONE,
    "A report by sample has no thread states, so waiting is inferred from the innermost frame.")
ROW(NOMINAL_INTERVAL, "nominal-interval", NOTE, GAP_NONE,
    "A report by sample has no duration, so its seconds are counts times the interval.")
ROW(UNNAMED_FRAMES, "unnamed-frames", WARNING, GAP_NONE,
    "Frames of the program are addresses, which its dSYM would name.")
ROW(UNNAMED_CALLERS, "unnamed-callers", WARNING, GAP_STACKS,
    "An export from before Xcode 14.3 names only the innermost frames.")
ROW(CUT_IMAGES, "truncated-images", WARNING, GAP_NONE,
    "A report's list of binary images was cut short. Its figures are whole.")
ROW(LATEST_RUN, "latest-run", WARNING, GAP_NONE,
    "A .trace folder has several runs, and only the latest was read.")

HEADING("Are the inputs whole?")
ROW(TRUNCATED, "truncated", WARNING, GAP_TIME | GAP_CALLS,
    "A file was cut short; its whole records were read.")
ROW(LOST_SAMPLES, "lost-samples", WARNING, GAP_TIME,
    "perf could not keep up, and the kernel dropped samples.")
ROW(SKIPPED_FILE, "skipped-file", WARNING, GAP_TIME | GAP_CALLS,
    "A file in a folder is damaged or of another program, and was left out.")
ROW(MISSING_RANK, "missing-rank", WARNING, GAP_TIME | GAP_CALLS,
    "A rank between those that were read has no profile.")
ROW(REPEATED_PROCESS, "repeated-process", NOTE, GAP_NONE,
    "The inputs hold a process more than once, and it is counted once.")
ROW(MIXED_INPUTS, "mixed-inputs", WARNING, GAP_STACKS,
    "Only some profiles have stacks, so time in children is estimated.")
ROW(TEXT_REPORT, "text-report", NOTE, GAP_NONE,
    "A saved text report has rounded times.")
ROW(INCOMPLETE_REPORT, "incomplete-report", WARNING, GAP_TIME | GAP_CALLS,
    "A saved text report was cut short or filtered.")
ROW(STACKS_LOST, "stacks-lost", WARNING, GAP_STACKS,
    "A saved text report lacks the stacks that its inclusive times were measured from.")
ROW(UNLIKE_INPUTS, "unlike-inputs", WARNING, GAP_NONE,
    "A saved text report's functions cannot be merged with those of other inputs.")

HEADING("What did the options leave out?")
ROW(NARROWED, "narrowed", NOTE, GAP_NONE,
    "What a selection removed.")
ROW(NO_MATCH, "no-match", WARNING, GAP_NONE,
    "A selection's expression matches nothing.")
ROW(UNMATCHED_SYMSPEC, "unmatched-symspec", WARNING, GAP_NONE,
    "A symspec selects nothing.")
ROW(UNUSED_BLOCKS, "unused-blocks", WARNING, GAP_NONE,
    "Basic-block counts are shown only with -l.")
ROW(UNUSED_ABSENT, "unused-absent", WARNING, GAP_NONE,
    "A snapshot made without -z has no unused functions.")

HEADING("Debug information and sources")
ROW(DEBUG_MISSING, "debug-missing", NOTE, GAP_NONE,
    "The debug file was not found.")
ROW(DEBUG_MISMATCH, "debug-mismatch", WARNING, GAP_NONE,
    "The debug file is from another build, and was refused.")
ROW(DEBUG_UNVERIFIED, "debug-unverified", NOTE, GAP_NONE,
    "Nothing proves that the debug file is from this build.")
ROW(OBJECT_UNVERIFIED, "debug-unverified", WARNING, GAP_NONE,
    "An object file's time stamp is not the one that the program was linked with.")
ROW(DEBUG_UNREADABLE, "debug-unreadable", WARNING, GAP_NONE,
    "The debug information is damaged.")
ROW(DEBUG_SERVER, "debug-server", WARNING, GAP_NONE,
    "The servers in DEBUGINFOD_URLS could not be reached, and are not asked again in this run.")
ROW(MISSING_SOURCE, "missing-source", WARNING, GAP_NONE,
    "A source file was not found.")
ROW(CHANGED_SOURCE, "changed-source", WARNING, GAP_NONE,
    "A source file is not the one that was compiled, so none of its text is shown.")

HEADING("Comparisons")
ROW(SAME_NAME, "same-name", NOTE, GAP_NONE,
    "Functions of one name were added together.")
ROW(SUMMED_PROCESSES, "summed-processes", NOTE, GAP_NONE,
    "A trial is the sum of several processes.")
ROW(UNLIKE_TRIALS, "unlike-trials", NOTE, GAP_NONE,
    "Trials have different numbers of processes.")
ROW(UNLIKE_GATED_TRIALS, "unlike-trials", WARNING, GAP_NONE,
    "The same, under a gate.")
ROW(UNLIKE_PROFILERS, "unlike-profilers", WARNING, GAP_UNLIKE,
    "Only one side has time in shared libraries, as when a recording is held against a gmon.out.")
ROW(UNLIKE_SELECTIONS, "unlike-selections", WARNING, GAP_UNLIKE,
    "The trials are snapshots of different parts of a run, as with and without --focus.")
ROW(UNLIKE_MODULES, "unlike-modules", WARNING, GAP_UNLIKE,
    "A program or library is one row in some trials and has its functions in others, as when it "
    "was rebuilt after the base was recorded.")
ROW(HIDDEN_CLONES, "hidden-clones", WARNING, GAP_UNLIKE,
    "A saved report seems to be from GNU gprof, which adds clones to the function before them, and "
    "other input has clones.")
ROW(PARTIAL_TRIAL, "partial-trial", WARNING, GAP_NONE,
    "A trial lacks the time or calls that others on its side have, and is left out of those means.")

/* clang-format on */
