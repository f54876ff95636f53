#include "client/launch/PluginChoice.h"

#include "client/launch/Attempt.h"
#include "support/process/InstalledTool.h"
#include "support/process/OwnFolder.h"
#include "support/text/Views.h"

#include <fstream>

namespace passblame {

namespace fs = std::filesystem;

/// Empty if LLVM is linked statically. This is asked for each file of a build,
/// so it has the loader list the libraries, and does not start the compiler.
static std::string llvmLibraryOf(const fs::path &Compiler) {
  constexpr const char *Listing = "LD_TRACE_LOADED_OBJECTS";
  setenv(Listing, "1", /*replace=*/1);
  Attempt Listed({Compiler, Compiler, {Compiler, "--version"}},
                 {.HoldsOutput = true});
  unsetenv(Listing);
  return std::string(
      before(after(after(Listed.Stdout, "\tlibLLVM"), " => "), " (0x"));
}

fs::path findPlugin(const fs::path &Compiler) {
  std::string Loaded = llvmLibraryOf(Compiler);
  std::error_code Ignored;
  for (fs::path Plugin : fs::directory_iterator(ownFolder(), Ignored)) {
    if (!Plugin.filename().string().starts_with("passblame-plugin-") ||
        Plugin.extension() != ".txt")
      continue;
    std::ifstream Label(Plugin);
    std::string Library, Programs;
    std::getline(std::getline(Label, Library), Programs);
    Plugin.replace_extension(".so");
    // A plugin is not rebuilt along with a static LLVM.
    bool Fits = Loaded.empty() ? fs::equivalent(Compiler.parent_path(),
                                                Programs, Ignored) &&
                                     fs::last_write_time(Plugin, Ignored) >=
                                         fs::last_write_time(Library, Ignored)
                               : buildIdOf(Loaded) == buildIdOf(Library);
    if (Fits && fs::exists(Plugin, Ignored))
      return Plugin;
  }
  return {};
}

} // namespace passblame
