/* --during. */
#include "analysis/select/steps.h"

#include <math.h>

static double time_of(const Profile *profile, const Window *window, const Sample *sample)
{
    return (window->is_by_process ? sample->time : sample_milliseconds(profile, sample)) / 1e3;
}

static bool check_times(const Profile *profile, const Window *window, Error *error)
{
    double end = 0;
    FOR_EACH (process, &profile->processes) {
        if (!process->time_step)
            return FAIL(error,
                        "--during: %s does not say when its samples were taken; 'anyprof record', "
                        "perf and Instruments do",
                        process->file);
        if (process->time_step / 1e3 > (window->to - window->from) * (1 + 1e-9))
            return FAIL(
                error,
                "--during=%s: %s keeps its times in steps of %g seconds; choose a longer stretch",
                window->text, process->file, process->time_step / 1e3);
        if (window->is_by_process && !process->start_date && profile->processes.count > 1)
            return FAIL(error,
                        "--during: %s does not say when each process started, so they cannot be "
                        "trials; record each in a file of its own",
                        process->file);
        double start = window->is_by_process ? 0 : process_milliseconds(profile, process) / 1e3;
        end = fmax(end, start + (double)process->elapsed / 1e9);
    }
    FOR_EACH (sample, &profile->samples)
        end = fmax(end, time_of(profile, window, sample));
    return window->from <= end ||
           FAIL(error, "--during=%s: the run ended after %.3f seconds", window->text, end);
}

bool select_window(Profile *profile, const Window *window, Error *error)
{
    if (!window->text)
        return true;
    if (!check_times(profile, window, error))
        return false;
    KEEP_WHERE(&profile->samples, time_of(profile, window, item) >= window->from &&
                                      time_of(profile, window, item) < window->to);
    forget_call_counts(profile);
    return true;
}
