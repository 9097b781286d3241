// What a workflow has to say differently on Enterprise Server. One file cannot serve both: github.com fails any job that
// names version 3 of the artifact actions, even in a step that is skipped, and the server runs no later version.

export interface Platform {
  runner: string;
  checkout: string;
  /** `setupNode` and `upload` leave their `with:` block open, so that the workflow can add its own inputs. */
  setupNode: string;
  upload: string;
  download: string;
}

export const HOSTED: Platform = {
  runner: "ubuntu-latest",
  checkout: "uses: actions/checkout@v6",
  setupNode: "uses: actions/setup-node@v6\n        with:\n          package-manager-cache: false",
  upload: "uses: actions/upload-artifact@v6\n        with:\n          overwrite: true",
  download: "uses: actions/download-artifact@v7",
};

/** The server has no runners of its own, and those of its users may be too old for actions that need Node 24. */
export const ENTERPRISE_SERVER: Platform = {
  runner: "[self-hosted, linux]",
  checkout: "uses: actions/checkout@v4",
  setupNode: "uses: actions/setup-node@v4\n        with:",
  upload: "uses: actions/upload-artifact@v3.2.2-node20\n        with:",
  download: "uses: actions/download-artifact@v3.1.0-node20",
};
