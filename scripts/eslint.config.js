import js from '@eslint/js';
import globals from 'globals';

const PAGE_SCRIPTS = 'tests/standins/whatsapp/page/*.js';
const TOO_NEW = 'Node 18 lacks this.';
const NEWER_METHODS = ['toSorted', 'toReversed', 'toSpliced', 'groupBy', 'withResolvers',
  'fromAsync', 'globSync', 'isWellFormed', 'toWellFormed'];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'smart'],
      'max-len': ['error', { code: 100, ignoreUrls: true, ignoreRegExpLiterals: true }],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-throw-literal': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
      quotes: ['error', 'single', { avoidEscape: true, allowTemplateLiterals: true }],
      semi: 'error',
    },
  },
  {
    ignores: ['agent/**', PAGE_SCRIPTS],
    languageOptions: { globals: globals.node },
    rules: {
      'no-restricted-globals': ['error', { name: 'crypto', message: TOO_NEW }],
      'no-restricted-syntax': ['error', {
        selector: `MemberExpression[property.name=/^(${NEWER_METHODS.join('|')})$/]`,
        message: TOO_NEW,
      }],
    },
  },
  { files: ['agent/**/*.js', PAGE_SCRIPTS], languageOptions: { globals: globals.browser } },
  { files: [PAGE_SCRIPTS], languageOptions: { sourceType: 'script' } },
];
