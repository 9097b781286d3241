// Stands in for @std/assert where JSR cannot be reached, and on Node. Same names, same argument order.
import nodeAssert from "node:assert/strict";

type ErrorClass<E extends Error> = new (...args: never[]) => E;

export function assert(condition: unknown, message?: string): asserts condition {
  nodeAssert.ok(condition, message ?? "Expected a truthy value");
}

export function assertEquals<T>(actual: T, expected: T, message?: string): void {
  try {
    nodeAssert.deepStrictEqual(actual, expected);
  } catch (error) {
    if (message) (error as Error).message = `${message}\n${(error as Error).message}`;
    throw error;
  }
}

export function assertNotEquals<T>(actual: T, expected: T, message?: string): void {
  nodeAssert.notDeepStrictEqual(actual, expected, message);
}

export function assertMatch(actual: string, expected: RegExp, message?: string): void {
  nodeAssert.match(actual, expected, message);
}

export function assertNotMatch(actual: string, expected: RegExp, message?: string): void {
  nodeAssert.doesNotMatch(actual, expected, message);
}

export function assertStringIncludes(actual: string, expected: string, message?: string): void {
  assert(actual.includes(expected), message ?? `Expected to find ${JSON.stringify(expected)} in:\n${actual}`);
}

export function assertThrows<E extends Error>(run: () => unknown, type?: ErrorClass<E>, includes?: string): E {
  try {
    run();
  } catch (error) {
    return matching(error, type, includes);
  }
  nodeAssert.fail("Expected the function to throw");
}

export async function assertRejects<E extends Error>(
  run: () => PromiseLike<unknown>,
  type?: ErrorClass<E>,
  includes?: string,
): Promise<E> {
  try {
    await run();
  } catch (error) {
    return matching(error, type, includes);
  }
  nodeAssert.fail("Expected the promise to reject");
}

function matching<E extends Error>(error: unknown, type?: ErrorClass<E>, includes?: string): E {
  if (type && !(error instanceof type)) throw error;
  if (includes) assertStringIncludes((error as Error).message, includes);
  return error as E;
}
