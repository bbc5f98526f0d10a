/** Where in a user's file something stands. */
export interface Place {
  file: string;
  line?: number;
}

/** Input that cannot be used. The message gives the place, the cause and what to do; a command exits 2. */
export class InputError extends Error {
  override readonly name: string = "InputError";
  readonly place: Place | undefined;

  constructor(cause: string, place?: Place) {
    super(place ? `${place.file}${place.line ? `:${place.line}` : ""}: ${cause}` : cause);
    this.place = place;
  }
}
