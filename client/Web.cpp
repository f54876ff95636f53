// passblame web

#include "client/Commands.h"
#include "server/Server.h"
#include "support/Address.h"
#include "support/process/Interruption.h"

#include <csignal>
#include <fmt/format.h>
#include <thread>

namespace passblame {

Exit servePages(Console &User, const std::string &Address) {
  if (!User.server().empty())
    return absl::InvalidArgumentError(
        "a daemon serves its own pages, with passblamed --http; to serve a "
        "database of yours, name it with --db");
  if (!isLoopback(Address))
    return absl::InvalidArgumentError(
        "--http takes a loopback HOST:PORT; to serve other machines, use "
        "passblamed");
  signal(SIGPIPE, SIG_IGN);
  catchInterruptions();
  ASSIGN_OR_RETURN(
      std::unique_ptr<Server> Running,
      Server::start({.Database = User.Where.Database,
                     .Http = Address,
                     .NeedsDatabase = !User.Where.Database.empty()}));
  fmt::print(stderr, "serving {} until Ctrl-C\n", Running->pages());
  while (!wasInterrupted())
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return ExitClean;
}

} // namespace passblame
