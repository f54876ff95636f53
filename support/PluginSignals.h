// What the compiler plugin tells passblame-launch. It writes one character for
// each event to a descriptor that it has inherited.

#ifndef PASSBLAME_SUPPORT_PLUGINSIGNALS_H
#define PASSBLAME_SUPPORT_PLUGINSIGNALS_H

namespace passblame {

/// Holds the descriptor's number.
inline constexpr const char *SignalVariable = "PASSBLAME_PLUGIN_FD";

enum class PluginSignal : char {
  /// The optimiser has started on a module.
  Started = 's',
  /// It has ended, and the module was valid after each pass.
  Verified = 'v',
  /// The verifier has printed a false alarm among the compiler's diagnostics.
  Printed = 'p',
  /// The module is broken. Its name and a NUL follow, and the plugin ends the
  /// compiler.
  Alarm = '!',
};

} // namespace passblame

#endif
