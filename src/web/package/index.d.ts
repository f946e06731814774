/** Any failure that Regard reports. The message names the cause and any way out. */
export class RegardError extends Error {}

/** A wrong call or bad input, such as a damaged model: something that the caller can mend. */
export class InputError extends RegardError {}

export interface LoadOptions {
  /** index.wasm, if it does not lie beside index.js: its address, its bytes or its module. */
  wasm?: string|URL|ArrayBuffer|ArrayBufferView|WebAssembly.Module;
}

/** Opens the bytes of a `.regard` file. They are not needed afterwards. */
export function load(bytes: ArrayBuffer|ArrayBufferView, options?: LoadOptions): Promise<Model>;

/** Of a model of several languages. Either may be left out where only one fits. */
export interface LanguageOptions {
  sourceLanguage?: string;
  targetLanguage?: string;
}

/** The flags of `regard translate` for search, less those that name files. */
export interface TranslateOptions extends LanguageOptions {
  beamSize?: number;
  nBest?: number;
  lengthPenalty?: number;
  maxInputLength?: number;
  maxOutputLength?: number;
  minLengthRatio?: number;
  minLengthMargin?: number;
  maxLengthRatio?: number;
  maxLengthMargin?: number;
  batchSize?: number;
  shortlist?: boolean;
  ensemble?: 'logits'|'probabilities';
  look?: 'expectation'|'argmax'|'sample';
  attentionWeights?: boolean;
  /** Each source is running text, of any number of lines. */
  document?: boolean;
  /** Puts running text through a model of words, and keeps its punctuation. */
  byWord?: boolean;
  sample?: boolean;
  temperature?: number;
  topK?: number;
  topP?: number;
  mbr?: number;
  seed?: number;
  /** Source terms, each with the target term that it must become. */
  terms?: Record<string, string>|ReadonlyArray<readonly [string, string]>;
  remember?: boolean;
  prefix?: string;
  /** Regular expressions (ICU's) for more text that must come through unchanged. */
  protect?: string|RegExp|ReadonlyArray<string|RegExp>;
  noProtect?: boolean;
  allowUnknown?: boolean;
  replaceUnknown?: boolean;
  alignments?: boolean;
  posterior?: boolean;
  sourceUnits?: 'word'|'char';
  targetUnits?: 'word'|'char';
  alignmentOffset?: 'auto'|0|1;
}

export interface Hypothesis {
  text: string;
  /** What ranks it: the log-probability, with the length penalty. */
  score: number;
  logProbability: number;
  tokens: string[];
  /** From 0 to 1. */
  confidence: number;
  /** Only for an answer that the model remembers, which has no attention. */
  origin?: 'memory';
  /** With `alignments`: links from the source's words to the output's, as in "0-0 1-2". */
  alignment?: string;
  /** With `attentionWeights`: a row for each token, over `sourceTokens`. */
  attention?: number[][];
  /** Of local attention: the source token at which each row starts, and its predicted centre. */
  attentionStart?: number[];
  attentionPosition?: number[];
}

export interface Result {
  source: string;
  /** The best output, and its confidence. */
  text: string;
  confidence: number;
  /** From 1 to `nBest`, best first. A blank source gets one, which is empty. */
  hypotheses: Hypothesis[];
  /** What looks wrong with the best output, as codes such as "lost" and "repeat". */
  checks: string[];
  /** Such as that the source was cut, or has symbols that training never saw. */
  warnings: string[];
  sourceTokens?: string[];
  origin?: 'memory';
}

export interface ModelInfo {
  /** Empty if they were not given in training. */
  sourceLanguage: string;
  targetLanguage: string;
  /** Of a model of several languages: each source and target. */
  directions: [string, string][];
  readsTags: boolean;
  hasAttention: boolean;
}

/** Its calls work on the caller's thread. Its memory goes when nothing refers to it. */
export interface Model {
  readonly info: ModelInfo;
  /** A source's feature tags follow it after a tab. Many sources in one call go faster. */
  translate(sources: readonly string[], options?: TranslateOptions): Result[];
  translate(source: string, options?: TranslateOptions): Result;
  /** The log-probability of each target given its source, or null where there is none. */
  score(pairs: ReadonlyArray<readonly [string, string]>, options?: LanguageOptions): (number|null)[];
}
