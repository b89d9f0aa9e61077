package shop;

public class Stack<T> extends java.util.Stack<T> {}
