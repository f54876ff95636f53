#include "pipelines/linked/drivers/Plugins.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/drivers/PipelineText.h"
#include "pipelines/linked/drivers/Rejection.h"

using namespace llvm;

#define HANDLE_EXTENSION(Name) PassPluginLibraryInfo get##Name##PluginInfo();
#include "llvm/Support/Extension.def"

namespace passblame {

static std::vector<PassPlugin> Loaded;

Error loadPlugins(const v1::Request &Request) {
  for (const std::string &Path : Request.plugins()) {
    std::string Problem;
    auto Library =
        sys::DynamicLibrary::getPermanentLibrary(Path.c_str(), &Problem);
    if (!Library.isValid())
      return reject(v1::REASON_PLUGIN_DOES_NOT_LOAD, {{"detail", Problem}});
    // A library for -load registers its passes as it is opened.
    if (!Library.getAddressOfSymbol("llvmGetPassPluginInfo"))
      continue;
    Expected<PassPlugin> Plugin = PassPlugin::Load(Path);
    if (!Plugin)
      return reject(v1::REASON_BAD_PLUGIN,
                    {{"detail", toString(Plugin.takeError())}});
    Loaded.push_back(std::move(*Plugin));
  }
  return Error::success();
}

void registerPlugins(PassBuilder &Builder) {
  for (const PassPlugin &Plugin : Loaded)
    Plugin.registerPassBuilderCallbacks(Builder);
#define HANDLE_EXTENSION(Name)                                                 \
  get##Name##PluginInfo().RegisterPassBuilderCallbacks(Builder);
#include "llvm/Support/Extension.def"
}

void learnPluginPassNames(PassBuilder &Builder, StringRef Pipeline) {
  if (Loaded.empty())
    return;
  PassInstrumentationCallbacks &Names =
      *Builder.getPassInstrumentationCallbacks();
  for (const PipelineElement &Element : elements(Pipeline)) {
    ModulePassManager Alone;
    if (Element.IsAdaptor ||
        errorToBool(Builder.parsePassPipeline(Alone, Element.Text)))
      continue;
    SmallVector<StringRef, 1> Classes;
    Alone.printPipeline(nulls(), [&](StringRef Class) {
      Classes.push_back(Class);
      return Class;
    });
    if (Classes.size() == 1)
      Names.addClassToPassName(Classes[0], Element.name());
  }
}

} // namespace passblame
