// The module loader. The page's own code reaches every module through `need`. Outsiders go through
// window.require, which sees only what is registered, so a removed module acts like a renamed one.
/* global settings */
/* exported define, need, loader */
const factories = new Map();
const instances = new Map();
const stages = { boot: [], main: [], prefetched: [] };

/** `stage` says when outsiders can see the module: 'boot', 'main' (after login) or 'never'. */
function define(name, stage, factory) {
  factories.set(name, factory);
  stages[stage]?.push(name);
}

function need(name) {
  if (!instances.has(name)) instances.set(name, factories.get(name)());
  return instances.get(name);
}

const loader = (() => {
  const registered = new Map();
  let lazy = [];
  let guarded = false;

  function load(name) {
    const entry = registered.get(name);
    if (!entry) throw new Error(`Requiring unknown module "${name}"`);
    if (!entry.deps.every((dep) => registered.has(dep))) {
      throw new Error(`Requiring module "${name}" with unresolved dependencies`);
    }
    if (!entry.module) {
      const module = (entry.module = { exports: {} });
      const { exports } = module;
      entry.factory(window, require, require, require, module, exports, exports);
    }
    return entry.module.exports.default ?? entry.module.exports;
  }

  function require(name) {
    try {
      return load(name);
    } catch (error) {
      if (guarded) return undefined;
      throw error;
    }
  }

  function runLazy() {
    const ready = lazy.filter(([names]) => names.every((name) => registered.has(name)));
    lazy = lazy.filter((entry) => !ready.includes(entry));
    for (const [names, callback] of ready) callback?.(...names.map(require));
  }

  function without(exports, missing) {
    if (missing.length === 0) return exports;
    return Object.fromEntries(Object.entries(exports).filter(([key]) => !missing.includes(key)));
  }

  function publish(name) {
    const missing = settings.removed.filter((path) => path.startsWith(`${name}.`));
    window.__d(name, [], (global, require, importDefault, importAll, module) => {
      module.exports = without(need(name), missing.map((path) => path.split('.')[1]));
    });
  }

  return {
    install() {
      window.require = require;
      window.__d = (name, deps, factory) => {
        if (!registered.has(name)) registered.set(name, { deps, factory });
        if (lazy.length > 0) runLazy();
      };
      window.requireLazy = (names, callback) => {
        lazy.push([names, callback]);
        runLazy();
      };
      for (const args of window.__d_stub.splice(0)) window.__d(...args);
      for (const args of window.__rl_stub.splice(0)) window.requireLazy(...args);
    },
    installErrorGuard() {
      guarded = true;
    },
    register(stage) {
      for (const name of stages[stage].splice(0)) {
        if (settings.removed.includes(name)) continue;
        if (stage === 'prefetched') publish(name);
        else if (settings.delayed[name] === 'prefetched') stages.prefetched.push(name);
        else if (name in settings.delayed) setTimeout(publish, settings.delayed[name], name);
        else publish(name);
      }
    },
  };
})();
