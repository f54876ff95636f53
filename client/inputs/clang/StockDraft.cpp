#include "client/inputs/clang/StockDraft.h"

namespace passblame {

absl::StatusOr<Draft> forStockEngine(Draft Replay, const Compilation &Run,
                                     const std::string &Toolchain) {
  v1::Request &Request = Replay.Request;
  if (!Request.thin_index().empty())
    return absl::UnimplementedError(
        "a ThinLTO backend without its link needs a worker for its LLVM; paste "
        "the ld.lld command of the link");

  // What only the front end reads would tie the request to this machine.
  std::vector<std::string> Arguments(Run.Words.begin() + 2, Run.Words.end());
  dropOptions(
      Arguments,
      "-I -D -U -W -fpass-plugin= -fmodule -fimplicit-module -fdepfile-entry= "
      "-fsanitize-ignorelist= -fsanitize-system-ignorelist= -fprofile-list= "
      "-ferror-limit= -fmessage-length= -plugin-arg- -fmacro-prefix-map=",
      "-x -I -D -U -include -include-pch -imacros -isystem -iquote -idirafter "
      "-isysroot -iwithprefix -ivfsoverlay -internal-isystem -resource-dir "
      "-internal-externc-isystem -main-file-name -load -add-plugin "
      "-mlink-bitcode-file -mlink-builtin-bitcode");
  std::erase(Arguments, Replay.Module);
  Arguments.push_back(Run.Action);

  Request.mutable_arguments()->Assign(Arguments.begin(), Arguments.end());
  Request.set_compiler("clang");
  Request.set_llvm(Toolchain);
  Request.clear_tuning();
  Request.clear_codegen_level();
  Request.mutable_origin()->clear_difference();
  Request.mutable_origin()->clear_untranslated();
  return Replay;
}

} // namespace passblame
