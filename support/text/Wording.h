// Words of the worker that the daemon has to recognise.

#ifndef PASSBLAME_SUPPORT_TEXT_WORDING_H
#define PASSBLAME_SUPPORT_TEXT_WORDING_H

namespace passblame {

/// These end the errors for bitcode that a sweep skips.
inline constexpr const char *OnlySummary =
    " holds only a ThinLTO summary, and no IR";
inline constexpr const char *EmptyModule = " is the bitcode of an empty module";

/// All of the error for a compiler's command, which a sweep then skips.
inline constexpr const char *NoPipeline =
    "the command runs no pass, so there is nothing to check";

/// Starts the error of a job that could not be confined.
inline constexpr const char *NoSandbox = "cannot set up the seccomp sandbox";

} // namespace passblame

#endif
