for (const command of document.querySelectorAll(".command")) {
  const button = command.appendChild(document.createElement("button"));
  button.textContent = "Copy";
  button.onblur = () => (button.textContent = "Copy");
  button.onclick = () => {
    // The clipboard API is not there without TLS.
    getSelection().selectAllChildren(command.querySelector("pre"));
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
}
