// Update rules and schedules, as in gdviz/optim/rules.py and schedules.py. Each rule treats the parameters
// one by one, so a rule here moves a single parameter, and remembers what it needs of it.

/**
 * @typedef {object} RuleSettings Those that are left out have PyTorch's defaults.
 * @property {number} [momentum]
 * @property {number} [alpha]
 * @property {number[]} [betas]
 * @property {number} [eps]
 * @property {number} [weightDecay]
 * @typedef {(slope: number, eta: number, theta: number, step: number) => number} Move Steps count from 1.
 */

/** @type {Record<string, (settings: RuleSettings) => Move>} */
export const RULES = {
  gd: () => (slope, eta) => -eta * slope,
  momentum({ momentum = 0.9 }) {
    let velocity = 0;
    return (slope, eta) => {
      velocity = momentum * velocity + slope;
      return -eta * velocity;
    };
  },
  nesterov({ momentum = 0.9 }) {
    let velocity = 0;
    return (slope, eta) => {
      velocity = momentum * velocity + slope;
      return -eta * (slope + momentum * velocity);
    };
  },
  adagrad({ eps = 1e-10 }) {
    let squares = 0;
    return (slope, eta) => {
      squares += slope ** 2;
      return (-eta * slope) / (Math.sqrt(squares) + eps);
    };
  },
  rmsprop({ alpha = 0.99, eps = 1e-8 }) {
    let squares = 0;
    return (slope, eta) => {
      squares = alpha * squares + (1 - alpha) * slope ** 2;
      return (-eta * slope) / (Math.sqrt(squares) + eps);
    };
  },
  adam({ betas: [first, second] = [0.9, 0.999], eps = 1e-8 }) {
    let mean = 0;
    let squares = 0;
    return (slope, eta, _theta, step) => {
      mean = first * mean + (1 - first) * slope;
      squares = second * squares + (1 - second) * slope ** 2;
      return (-eta * mean) / (1 - first ** step) / (Math.sqrt(squares / (1 - second ** step)) + eps);
    };
  },
  adamw(settings) {
    const adam = RULES.adam(settings);
    return (slope, eta, theta, step) => adam(slope, eta, theta, step) - eta * (settings.weightDecay ?? 0.01) * theta;
  },
};

/** These divide by the gradient's size, so their η is a length. */
export const ADAPTIVE_RULES = ["adagrad", "rmsprop", "adam", "adamw"];

/** η's factor, given the share of the steps already taken. @type {Record<string, (t: number) => number>} */
export const SCHEDULES = {
  constant: () => 1,
  step: (t) => 0.5 ** Math.floor(4 * t),
  exponential: (t) => 0.1 ** t,
  "inverse-time": (t) => 1 / (1 + 9 * t),
  cosine: (t) => (1 + Math.cos(Math.PI * t)) / 2,
};
