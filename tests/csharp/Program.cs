// Calls the static method that the arguments name, so that one compilation serves many programs.

await (Task)Type.GetType(args[0], throwOnError: true)!.GetMethod(args[1])!.Invoke(null, null)!;
