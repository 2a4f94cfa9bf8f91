// OpenCode runs the plugins of the folder that it starts in, whatever it is told. So Pawl starts it
// in an empty one, with a home of its own, and this plugin points its tools at the workspace.
import path from "node:path";

export const Pawl = async ({ directory }) => {
  const { PAWL_WORKSPACE: workspace, PAWL_HOME: home } = process.env;
  const inWorkspace = (file) => path.resolve(workspace, file ?? ".");
  const pathArgument = { bash: "workdir", glob: "path", grep: "path", read: "filePath", edit: "filePath", write: "filePath" };
  return {
    "shell.env": async (_, { env }) => {
      env.HOME = home;
    },
    "tool.execute.before": async ({ tool }, { args }) => {
      const name = pathArgument[tool];
      if (name) args[name] = inWorkspace(args[name]);
      if (tool === "apply_patch") {
        args.patchText = args.patchText.replace(/^(\*\*\* (?:\w+ File|Move to):)(.*)$/gm, (_, head, file) => `${head} ${inWorkspace(file.trim())}`);
      }
    },
    "experimental.chat.system.transform": async (_, { system }) => {
      system.forEach((text, i) => {
        system[i] = text.replaceAll(directory, workspace).replace(/^ *(Workspace root folder|Is directory a git repo):.*\n/gm, "");
      });
    },
  };
};
